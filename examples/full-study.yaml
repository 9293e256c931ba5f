# A night's work for a machine with six GPUs: the CPU, one card, two cards and all six, over two models at three
# quantisations each. The 70B files spill into system RAM on the smaller sets. Ollama pulls about 130 GB.
#
#   rigbench hardware                                  # shows your GPUs' numbers
#   rigbench run examples/full-study.yaml --dry-run    # lists the cells
#   rigbench run examples/full-study.yaml
name: Llama 3.1 on every device set

devices:
  - cpu
  - 0
  - [0, 1]
  - [0, 1, 2, 3, 4, 5]

models:
  - llama3.1:8b-instruct-q4_0
  - llama3.1:8b-instruct-q8_0
  - llama3.1:8b-instruct-fp16
  - llama3.1:70b-instruct-q2_K
  - llama3.1:70b-instruct-q3_K_S
  - llama3.1:70b-instruct-q4_K_M

# Once a model runs at under 1 token/s on a set, larger ones are recorded as skipped there.
skip_below: 1

# What you paid, by device or by set, for the report's value chart.
# prices:
#   Tesla P40: 330
#   RTX 3090: 900
