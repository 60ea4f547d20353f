target_sources(hsp_objects PRIVATE
    device.c f16.c f32.c f64.c loops.c run.c scan_sort.c sparse_product.c)
