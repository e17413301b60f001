# An image with Margay installed, and no toolkit:
#
#   docker build -t margay .
#   docker run --rm -v "$PWD:/src" -w /src margay margay run -- ./app
FROM debian:12-slim AS build
WORKDIR /margay
COPY . .
RUN scripts/package.sh

FROM debian:12-slim
RUN --mount=type=bind,from=build,source=/margay/build-release,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends /packages/*.deb \
    && rm -rf /var/lib/apt/lists/*
CMD ["margay", "doctor"]
