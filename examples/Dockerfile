# From the checkout: docker build -f examples/Dockerfile -t pnm-ray:0.2.0 .
# For CPU nodes, add --build-arg DEVICE=cpu and tag it pnm-ray:0.2.0-cpu.
ARG DEVICE=gpu
FROM rayproject/ray:2.61.0-py311-${DEVICE}
ARG DEVICE
COPY --chown=ray pyproject.toml constraints.txt README.md LICENSE /opt/pnm_ray/
COPY --chown=ray pnm_ray /opt/pnm_ray/pnm_ray
COPY --chown=ray jobs /opt/pnm_ray/jobs
RUN [ "$DEVICE" = gpu ] || pip install --no-cache-dir --no-deps -c /opt/pnm_ray/constraints.txt torch \
    --index-url https://download.pytorch.org/whl/cpu
RUN cd /opt/pnm_ray && pip install --no-cache-dir -c constraints.txt '.[torch]'
