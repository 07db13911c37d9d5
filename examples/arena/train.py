"""Train a small policy on early years with Optuna, then backtest it on later ones.

    python examples/arena/train.py runs/arena

It needs the `gym` extra. Training sees only the regular weather. The folder's experiment.yaml is
the arena with this policy added.
"""

import argparse
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium
import optuna
import yaml
from thresholds import RANGES, Thresholds

import agrischolar
import agrischolar.gym

ARENA = Path(str(files("agrischolar.configs") / "arena" / "arena.yaml"))


def episode(env: gymnasium.Env[Any, Any], policy: Thresholds, season: dict[str, Any]) -> float:
    observation, _ = env.reset(options=season)
    total, over = 0.0, False
    while not over:
        observation, reward, over, _, _ = env.step(policy.act(observation))
        total += float(reward)
    return total


def train(years: list[int], trials: int) -> dict[str, Any]:
    """The policy's options."""
    env = gymnasium.make("agrischolar/Season-v0", config=ARENA, years=years, scenarios="regular")
    schema, seasons = env.get_wrapper_attr("schema"), env.get_wrapper_attr("seasons")

    def mean_profit(trial: optuna.Trial) -> float:
        weights = {name: trial.suggest_float(name, *span) for name, span in RANGES.items()}
        profit = fmean(episode(env, Thresholds(schema, weights), season) for season in seasons)
        print(f"Trial {trial.number + 1} of {trials}: {profit:,.0f} a hectare", flush=True)
        return profit

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(mean_profit, n_trials=trials)
    print(f"The best earned {study.best_value:,.0f} a hectare in the training years.")
    return {"schema": schema, "weights": study.best_params}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--train-years", type=int, nargs="+", default=[2005, 2006, 2007, 2008])
    parser.add_argument("--test-years", type=int, nargs="+", default=[2009, 2010])
    parser.add_argument("--model", type=Path, help="A GGUF file, for the arena's other variants.")
    given = parser.parse_args()
    if max(given.train_years) >= min(given.test_years):
        parser.error("the test years must all come after the training years")
    config = given.folder / "experiment.yaml"
    if config.exists():
        parser.error(f"{config} already holds a trained policy; name another folder")
    given.folder.mkdir(parents=True, exist_ok=True)

    experiment = yaml.safe_load(ARENA.read_text("utf-8"))
    options = train(given.train_years, given.trials)
    trained = {"name": "trained", "preset": "thresholds:Thresholds", "options": options}
    experiment["variants"].insert(-1, trained)
    for region in experiment["regions"]:
        weather = (ARENA.parent / region["weather"]).resolve()
        region |= {"weather": str(weather), "years": given.test_years}
    if given.model:
        experiment["llm"] = {"model": str(given.model.resolve())}
    config.write_text(yaml.safe_dump(experiment, sort_keys=False), "utf-8")

    out = given.folder / "results"
    result = agrischolar.backtest(config, out, variants="pop,trained", progress=True)
    shown = ["scenario", "variant", "yield_kg_ha", "urea_n_kg_ha", "irrigation_mm", "profit"]
    print(result.comparison[shown].round().to_string(index=False))
    print(f"Simulated means for the test years. The report is {out / 'report.html'}.")


if __name__ == "__main__":
    main()
