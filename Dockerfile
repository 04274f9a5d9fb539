FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY api api
COPY cli cli
COPY examples examples
COPY migrations migrations
COPY shared shared
COPY worker worker
RUN python -m venv /opt/maegeri && /opt/maegeri/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/maegeri /opt/maegeri
RUN useradd --uid 10001 --create-home maegeri
USER 10001
WORKDIR /home/maegeri
ENV PATH=/opt/maegeri/bin:$PATH MAEGERI_HOME=/home/maegeri PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["maegeri", "serve", "--host", "0.0.0.0"]
