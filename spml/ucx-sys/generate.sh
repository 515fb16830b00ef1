#!/bin/sh
# Regenerates src/bindings.rs with bindgen. Use the headers of UCX 1.13, the oldest version supported:
# later versions only add fields at the ends of structs, behind mask bits that are never set.
set -eu
cd "$(dirname "$0")"
bindgen /usr/include/ucp/api/ucp.h --output src/bindings.rs \
    --generate types,vars --no-doc-comments --no-layout-tests --no-derive-debug --no-prepend-enum-name \
    --with-derive-default --size_t-is-usize --use-core --ctypes-prefix ::core::ffi \
    --allowlist-type 'ucp_(params|worker_params|worker_attr|ep_params|mem_map_params|am_handler_param)(_t|_field)?' \
    --allowlist-type 'ucp_(request_param_t|op_attr_t|feature|atomic_op_t|send_am_flags|am_cb_flags|am_recv_attr_t)' \
    --allowlist-type 'ucp_(worker_attr_field|ep_close_flags_t|dt_type|config_t|context_h|worker_h|rkey_h|mem_h)' \
    --allowlist-type 'ucs_status_ptr_t'
rustfmt --edition 2024 src/bindings.rs
