name: Install benchsmith
description: Installs Node.js and the packages in the lock file.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
      with:
        node-version: 22
    - run: npm ci
      shell: bash
