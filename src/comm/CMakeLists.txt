target_sources(hsp_objects PRIVATE mail.c team.c)
