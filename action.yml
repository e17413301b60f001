name: Margay
description: Runs CUDA programs and their tests on a runner that has no GPU.
inputs:
  run:
    description: A Bash script to run under Margay. Without one, the action only installs Margay.
    default: ""
  mode:
    description: run, or check to look for memory errors and races too.
    default: run
  seed:
    description: A number that shuffles the schedule repeatably.
    default: ""
  timeout:
    description: The seconds after which a kernel is ended.
    default: ""
  report:
    description: With check, a .json, .xml (JUnit) or .sarif file to write.
    default: ""
  options:
    description: Further options, one on each line, such as --isa=sass.
    default: ""
  wheel:
    description: The path or URL of a margay-cuda wheel, to install in place of a build.
    default: ""
  working-directory:
    description: Where the script runs.
    default: .
runs:
  using: composite
  steps:
    - name: Install the wheel
      if: inputs.wheel != ''
      shell: bash
      env:
        INPUT_WHEEL: ${{ inputs.wheel }}
      run: '"$GITHUB_ACTION_PATH/scripts/action_wheel.sh"'
    - name: Identify the sources and the system
      if: inputs.wheel == ''
      id: identity
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find CMakeLists.txt cmake cuda_shim embed emulator finders include jit libraries \
          runtime scripts thread_pool tools /etc/os-release -xtype f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum)
        echo "digest=${digest%% *}" >>"$GITHUB_OUTPUT"
    - name: Restore an earlier build
      if: inputs.wheel == ''
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/margay
        key: margay-${{ runner.arch }}-${{ steps.identity.outputs.digest }}
    - name: Install Margay
      if: inputs.wheel == ''
      shell: bash
      run: |
        if [[ -x $RUNNER_TEMP/margay/bin/margay ]]; then
          bash -c 'source "$0/scripts/common.sh"; install_packages "${build_packages[@]}"' \
            "$GITHUB_ACTION_PATH"
        else
          "$GITHUB_ACTION_PATH/scripts/install.sh" "$RUNNER_TEMP/margay"
        fi
        echo "$RUNNER_TEMP/margay/bin" >>"$GITHUB_PATH"
    - name: Save the build, even if the tests fail
      if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/margay
        key: margay-${{ runner.arch }}-${{ steps.identity.outputs.digest }}
    - name: Run under Margay
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_SEED: ${{ inputs.seed }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh"'
