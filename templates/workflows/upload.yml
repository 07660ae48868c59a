name: Upload with retries
description: Uploads an artifact, trying three times, since the hours of GPU time behind it are hard to repeat.

inputs:
  name:
    description: The artifact's name
    required: true
  path:
    description: Files, folders or patterns, one to a line
    required: true

runs:
  using: composite
  steps:
    - id: first
      continue-on-error: true
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.path }}
        overwrite: true
        if-no-files-found: ignore
    - if: ${{ always() && steps.first.outcome == 'failure' }}
      run: sleep 10
      shell: bash
    - id: second
      if: ${{ always() && steps.first.outcome == 'failure' }}
      continue-on-error: true
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.path }}
        overwrite: true
        if-no-files-found: ignore
    - if: ${{ always() && steps.second.outcome == 'failure' }}
      run: sleep 30
      shell: bash
    - if: ${{ always() && steps.second.outcome == 'failure' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.path }}
        overwrite: true
        if-no-files-found: ignore
