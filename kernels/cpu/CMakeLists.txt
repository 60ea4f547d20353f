target_sources(hsp_objects PRIVATE device.c f32.c f64.c run.c)
