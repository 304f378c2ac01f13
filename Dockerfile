FROM python:3.12.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/keepbook UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra ocr --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --extra ocr --no-editable

FROM python:3.12.11-slim-bookworm
RUN useradd --create-home --uid 10001 keepbook && install -d -o keepbook /var/cache/keepbook
COPY --from=build /opt/keepbook /opt/keepbook
ENV PATH=/opt/keepbook/bin:$PATH KEEPBOOK_CACHE_DIR=/var/cache/keepbook OPENBLAS_NUM_THREADS=1
USER keepbook
WORKDIR /home/keepbook
EXPOSE 8000
CMD ["gunicorn", "-c", "python:api.gunicorn", "--bind", "0.0.0.0:8000"]
