target_sources(hsp_objects PRIVATE
    arrays.c channel.c index_map.c permutation.c ranges.c shard_product.c shard_split.c
    shard_transpose.c split.c transpose.c)
