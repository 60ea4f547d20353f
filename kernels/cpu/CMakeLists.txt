target_sources(hsp_objects PRIVATE
    device.c f16.c f32.c f64.c loops.c peer.c run.c scan_sort.c sharing.c sparse_product.c)
