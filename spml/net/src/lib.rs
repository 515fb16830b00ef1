//! One-sided operations between hosts, over UCX or libfabric.
