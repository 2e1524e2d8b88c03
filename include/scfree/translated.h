/* For C and C++ programs that call functions made by scfree-translate. */
#ifndef SCFREE_TRANSLATED_H
#define SCFREE_TRANSLATED_H

#ifdef __cplusplus
extern "C" {
#endif

/* Sets what a translated function calls when it fails. If the handler returns, so does the
   function, at once and with 0 if it has a result. With NULL, the default, the message is printed
   and the process exits with status 1. */
__attribute__((visibility("default"))) void scfree_set_error_handler(
    void (*handler)(const char* message));

#ifdef __cplusplus
}
#endif

#endif
