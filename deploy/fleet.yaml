# One match for each server. All share one identity, so that one fingerprint serves the fleet:
#     kubectl create secret generic fullcircle --from-file=identity.pem --from-file=tokens.pub.pem
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: fullcircle
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 7777
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
          containers:
            - name: fullcircle
              image: fullcircle:0.1.0 # Where you have pushed what the Dockerfile builds.
              env:
                - name: SERVER_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
              args:
                - serve
                - --listen=0.0.0.0:7777
                - --metrics=0.0.0.0:9100
                - --identity=/secrets/identity.pem
                - --token-key=/secrets/tokens.pub.pem
                # A token then opens only the server that was allocated for it.
                - --token-audience=$(SERVER_NAME)
                - --spent-tokens=/state/spent
                - --max-players=64
                - --stop-when-empty=30
                - --stop-when-unjoined=120
                - --threads=1
                - --log-format=json
              ports:
                - name: metrics
                  containerPort: 9100
              resources:
                requests:
                  cpu: "1"
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
              volumeMounts:
                - name: secrets
                  mountPath: /secrets
                  readOnly: true
                - name: state
                  mountPath: /state
          volumes:
            - name: state
              emptyDir: {}
            - name: secrets
              secret:
                secretName: fullcircle
                defaultMode: 0440
