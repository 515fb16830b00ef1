#!/bin/sh
# Regenerates src/bindings.rs with bindgen. Use the headers of libfabric 1.17, the oldest version
# supported: later versions only add fields at the ends of structs.
set -eu
cd "$(dirname "$0")"
bindgen /usr/include/rdma/fi_atomic.h --output src/bindings.rs \
    --generate types,vars --no-doc-comments --no-layout-tests --no-derive-debug --no-prepend-enum-name \
    --with-derive-default --size_t-is-usize --use-core --ctypes-prefix ::core::ffi \
    --allowlist-type 'fi_(info|cq_msg_entry|cq_err_entry|context2)|fid_(fabric|domain|ep|av|cq|mr)' \
    --opaque-type 'fid_(nic|pep|eq|cntr|poll|wait|stx|mc|av_set)|fi_(eq|cntr|wait|poll|av_set|mr)_attr' \
    --opaque-type 'fi_ops_(tagged|collective)' \
    --allowlist-var 'FI_(MSG|RMA|ATOMIC|READ|WRITE|RECV|SEND|TRANSMIT|REMOTE_READ|REMOTE_WRITE|COMPLETION)' \
    --allowlist-var 'FI_(INJECT|INJECT_COMPLETE|DELIVERY_COMPLETE|CONTEXT2?|GETWAIT|ENABLE|ADDR_STR)' \
    --allowlist-var 'FI_(FETCH_ATOMIC|COMPARE_ATOMIC|PROV_ATTR_ONLY)' \
    --allowlist-var 'FI_MR_(LOCAL|VIRT_ADDR|ALLOCATED|PROV_KEY|ENDPOINT)' \
    --allowlist-var 'FI_E(AGAIN|AVAIL|NODATA|NOMEM|TOOSMALL|CANCELED)' \
    -- -include rdma/fi_cm.h -include rdma/fi_errno.h
rustfmt --edition 2024 src/bindings.rs
