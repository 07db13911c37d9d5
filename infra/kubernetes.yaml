# A Dask cluster for the Dask Kubernetes operator, which must be installed first. Push the image of
# infra/Dockerfile to your registry, and put its name in place of agrischolar:0.1.0.
#   kubectl apply -f infra/kubernetes.yaml
#   kubectl port-forward service/agrischolar-scheduler 8786:8786
#   agrischolar backtest experiment.yaml --out runs/districts --scheduler tcp://127.0.0.1:8786
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: agrischolar
spec:
  worker:
    replicas: 2
    spec:
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/arch: amd64}
      securityContext: {runAsNonRoot: true}
      containers:
        - name: worker
          image: agrischolar:0.1.0
          # The operator sets DASK_SCHEDULER_ADDRESS and DASK_WORKER_NAME.
          args: [dask, worker, --name, $(DASK_WORKER_NAME), --nthreads, "1", --no-dashboard]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
  scheduler:
    spec:
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/arch: amd64}
      securityContext: {runAsNonRoot: true}
      containers:
        - name: scheduler
          image: agrischolar:0.1.0
          args: [dask, scheduler]
          ports:
            - {name: tcp-comm, containerPort: 8786, protocol: TCP}
            - {name: http-dashboard, containerPort: 8787, protocol: TCP}
          readinessProbe:
            httpGet: {port: http-dashboard, path: /health}
            periodSeconds: 10
          resources:
            requests: {cpu: "1", memory: 1Gi}
    service:
      type: ClusterIP  # never LoadBalancer or NodePort: the scheduler runs anyone's code
      selector:
        dask.org/cluster-name: agrischolar
        dask.org/component: scheduler
      ports:
        - {name: tcp-comm, protocol: TCP, port: 8786, targetPort: tcp-comm}
        - {name: http-dashboard, protocol: TCP, port: 8787, targetPort: http-dashboard}
---
apiVersion: kubernetes.dask.org/v1
kind: DaskAutoscaler
metadata:
  name: agrischolar
spec:
  cluster: agrischolar
  minimum: 1
  maximum: 40
---
# Only the cluster's own pods and the operator may connect to it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: agrischolar
spec:
  podSelector:
    matchLabels: {dask.org/cluster-name: agrischolar}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {dask.org/cluster-name: agrischolar}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: dask-operator}
