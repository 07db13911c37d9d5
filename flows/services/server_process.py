"""The process of the embedded Prefect server: `prefect server start`, but quicker to start."""

import gc
import sys


def serve(port: int) -> None:
    # Its imports make many objects and little garbage, so collecting would only cost time.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app()
    gc.freeze()
    gc.enable()
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")


if __name__ == "__main__":
    serve(int(sys.argv[1]))
