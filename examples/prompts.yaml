tests:
  - name: email
    prompt: Write a friendly email that tells a customer why their order is late and what we will do about it.
  - name: code
    prompt: |
      Write a Python function that merges overlapping date ranges.
      Explain how it works, and give tests for the awkward cases.
