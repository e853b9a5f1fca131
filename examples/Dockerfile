# From the checkout: docker build -f examples/Dockerfile -t pnm-ray:0.1.0 .
FROM rayproject/ray:2.61.0-py311-gpu
COPY --chown=ray pyproject.toml constraints.txt README.md LICENSE /opt/pnm_ray/
COPY --chown=ray pnm_ray /opt/pnm_ray/pnm_ray
COPY --chown=ray jobs /opt/pnm_ray/jobs
RUN cd /opt/pnm_ray && pip install --no-cache-dir -c constraints.txt '.[torch]'
