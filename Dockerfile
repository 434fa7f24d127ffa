FROM python:3.13-slim

# Such as "[vision]", for the annotator.
ARG EXTRAS=""
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src${EXTRAS}" \
    && useradd --uid 1000 --create-home cutline \
    && install -d -o cutline /data /data/blobs /data/hub

USER cutline
WORKDIR /data
ENTRYPOINT ["cutline"]
