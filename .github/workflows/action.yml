# Tries the action on a runner. Start it by hand.
name: Action
on: workflow_dispatch
permissions:
  contents: read
jobs:
  sample:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          seed: 1
          timeout: 60
          options: --engine=jit
          run: |
            margay doctor
            margay exec samples/fibonacci128.sass --arg 'u32[4]' --arg u32=100 --print 0
