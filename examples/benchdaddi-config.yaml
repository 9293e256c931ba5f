# The keys of BenchDaddi's config.yaml work as they are, and mix with rigbench's own.
test_file: prompts.yaml
test_runs: 5
model_list: ['llama3.1:8b-instruct-q4_0', 'llama3.1:8b-instruct-q8_0']
gpu_id_lists: [[0], [0, 1], ['cpu']]
ollama_vol_flag: True
remove_ollama_vol_flag: False
