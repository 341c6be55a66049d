FROM node:22-alpine
WORKDIR /app
# Only the server: a .env must not end up in an image.
COPY server.mjs .
USER node
EXPOSE 8080
CMD ["node", "server.mjs"]
