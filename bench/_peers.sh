#!/usr/bin/env bash
# Prints a folder that holds bin/llama-benchy, bin/guidellm and tokenizer/, after installing it into the user's cache.
set -euo pipefail
# shellcheck source=scripts/installing.sh
source "$(dirname "$0")/../scripts/installing.sh"

benchy_version=0.4.0
guidellm_version=0.8.1
name=tools/llama-benchy-$benchy_version-guidellm-$guidellm_version
model=https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/12fd25f77366fa6b3b4b768ec3050bf629380bac

install_peers() {
  local tool
  # Where the user has none of these, installing the engines has left a micromamba in the cache.
  for tool in micromamba mamba conda "$cache"/tools/micromamba-*/micromamba ''; do
    if have "$tool"; then break; fi
  done
  [[ -n $tool ]] || fail "The peers need micromamba, mamba or conda."
  say "Installing llama-benchy $benchy_version and GuideLLM $guidellm_version into $cache."
  # GuideLLM needs PyTorch, whose PyPI wheel brings gigabytes of CUDA. conda-forge has a build without.
  "$tool" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
    python=3.12 pip 'pytorch=2.*=cpu_generic*'
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-cache-dir --root-user-action=ignore \
    "llama-benchy==$benchy_version" "guidellm==$guidellm_version"
  mkdir "$1/tokenizer"
  download "$model/tokenizer.json" "$1/tokenizer/tokenizer.json" \
    9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
  download "$model/tokenizer_config.json" "$1/tokenizer/tokenizer_config.json" \
    4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df
}

install_once "$name" install_peers
echo "$cache/$name"
