/* Ten rounds of calls for a tool to count. The tool may be in this file, before or after them. */
#ifdef TOOL_BEFORE
#include "tool.c"
#endif

#include "calls.h"

int main(void) {
    begin();
    FOR(round, 10) calls(&in_statics);
    return end();
}

#ifdef TOOL_AFTER
#include "tool.c"
#endif
