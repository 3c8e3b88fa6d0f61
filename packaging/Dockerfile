# From the repository's root: docker build --file packaging/Dockerfile --tag millrace .
# This file has not been built with a container engine. The package that it installs is tested.

FROM debian:12-slim AS build
WORKDIR /source
COPY . .
RUN scripts/package

FROM debian:12-slim
COPY --from=build /source/build/millrace_*.deb /tmp/
# A fixed id lets a volume's owner be set beforehand.
RUN groupadd --gid 9030 millrace \
    && useradd --uid 9030 --gid 9030 --home-dir /var/lib/millrace millrace \
    && apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates /tmp/millrace_*.deb \
    && rm -rf /tmp/millrace_*.deb /var/lib/apt/lists/*
USER 9030:9030
VOLUME /var/lib/millrace
EXPOSE 9030 8030
ENTRYPOINT ["millrace"]
CMD ["serve", "--data-dir=/var/lib/millrace", "--bind=0.0.0.0", \
     "--root-password-file=/run/secrets/root-password"]
