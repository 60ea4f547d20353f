/* On a file system that has no files without a name, such as NFS, the library writes an output
 * under a hidden name first. It installs no signal handler to remove that, so the command does. */
#ifndef HSP_CLI_PROCESS_INTERRUPT_H
#define HSP_CLI_PROCESS_INTERRUPT_H

/* From now on, SIGINT, SIGTERM and SIGHUP remove this output's hidden file before they act. */
void clean_up_on_interrupt(const char *output);

#endif
