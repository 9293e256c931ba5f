# How one model holds up under more users and a fuller context, with flash attention on and off.
# The twin needs no download; put your own GGUF's path in its place.
name: Serving an 8B model
engine: llama-server
models: [twin:llama-3.1-8b:q4_0]
concurrency: [1, 4, 16]
depths: [0, 4096]
flash_attention: [on, off]
prompts: prompts.yaml
runs: 6
