# From the top of the checkout: docker build -f deploy/Dockerfile -t fullcircle .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package fullcircle-cli

FROM debian:bookworm-slim
COPY --from=build /source/target/release/fullcircle /usr/local/bin/
RUN install -d -o 10001 -g 10001 -m 700 /data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 7777/udp
ENTRYPOINT ["fullcircle"]
CMD ["serve", "--listen", "0.0.0.0:7777", "--identity", "identity.pem", "--save", "world.save", "--log-format", "json"]
