target_sources(hsp_objects PRIVATE factorise.c ilu.c order.c precond.c subdomain.c)
