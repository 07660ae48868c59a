#!/bin/bash
# Writes image.tar, a Docker archive of this machine's sh and true, in the working directory.
set -euo pipefail

mkdir -p root/usr/{bin,lib,lib64}
# PyTorch looks its user up.
mkdir root/etc
echo 'root:x:0:0::/:/bin/sh' >root/etc/passwd
ln -s usr/bin usr/lib usr/lib64 root/
for file in /bin/sh /bin/true $(ldd /bin/sh /bin/true | grep -o '/lib[^ ]*'); do
  install -D "${file}" "root${file}"
done
tar -C root -cf layer.tar .
digest=$(sha256sum layer.tar)
cat >config.json <<END
{"architecture": "$(dpkg --print-architecture)", "os": "linux",
 "config": {"Env": ["FROM_IMAGE=image", "OVERRIDDEN=image", "LAB_TOKEN=image"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:${digest%% *}"]}}
END
echo '[{"Config": "config.json", "RepoTags": [], "Layers": ["layer.tar"]}]' >manifest.json
tar -cf image.tar manifest.json config.json layer.tar
