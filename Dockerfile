FROM python:3.12-slim
# The CPU build of torch is a tenth of the size. For a GPU worker, pass --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)" \
 && pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir -c requirements.txt '.[s3,spacy]' \
 && useradd --create-home byname && install -d -o byname /data
USER byname
WORKDIR /data
ENV BYNAME_DATA_DIR=/data HF_HOME=/data/hub
EXPOSE 8000
ENTRYPOINT ["byname"]
CMD ["serve", "--host", "0.0.0.0"]
