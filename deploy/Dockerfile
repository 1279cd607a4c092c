# From the top of the repository: docker build --file deploy/Dockerfile --tag dejacrash .

FROM python:3.11-slim AS build
WORKDIR /source
RUN python -m venv /opt/dejacrash
COPY requirements.txt ./
RUN /opt/dejacrash/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . ./
RUN /opt/dejacrash/bin/pip install --no-cache-dir --no-deps . && /opt/dejacrash/bin/pip check

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data dejacrash \
    && install --directory --owner dejacrash --group dejacrash --mode 700 /data
COPY --from=build /opt/dejacrash /opt/dejacrash
ENV PATH=/opt/dejacrash/bin:$PATH HOST=0.0.0.0
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# The SQLite database and the credentials that set-up saves go to the working directory.
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["dejacrash"]
CMD ["serve"]
