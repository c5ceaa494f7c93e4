/* The directives of assembly text. What is accepted makes a sound kernel, and prints as itself. */
#include "llvm/amdgpu/directives.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_kernel(const struct kernel_description *description)
{
    static const uint32_t code;
    struct abi_kernel header = description->header;
    struct failure failure;

    header.code_bytes = sizeof(code);
    struct abi_kernel *kernel =
        abi_kernel_create(&header, description->slots, description->arguments, &code);
    if (!kernel || abi_kernel_check(kernel, abi_kernel_size(kernel), &failure))
        abort();
    free(kernel);
}

static void check_printing(struct kernel_description description)
{
    static struct parsed_directives again;
    struct failure failure;
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        abort();

    description.chip = &chips[0];
    directives_print(&description, stream);
    fclose(stream);
    if (directives_parse(text, &again, &failure) ||
        memcmp(&again.description.header, &description.header, sizeof(description.header)) != 0)
        abort();
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct parsed_directives parsed;
    struct failure failure;
    char *text = strndup((const char *)data, size);

    if (text && directives_parse(text, &parsed, &failure) == 0) {
        check_kernel(&parsed.description);
        check_printing(parsed.description);
    }
    free(text);
    return 0;
}
