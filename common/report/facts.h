/* Where and when runs were measured, which every form that can be sent states. A fact that was not
 * recorded is left out. */
#ifndef TARE_COMMON_REPORT_FACTS_H
#define TARE_COMMON_REPORT_FACTS_H

#include "common/model/run.h"

enum fact { FACT_MACHINE, FACT_COMPILER, FACT_BUILD, FACT_DATE, FACT_COUNT };

extern const char *const fact_labels[FACT_COUNT];

struct facts {
    char *texts[FACT_COUNT]; /* or NULL */
};

/* Of one run, or of the runs of a table. Sides that differ
 * from the base are named: "gcc 12; new: clang 14". */
void facts_init(struct facts *facts, const struct run *runs, size_t count);
void facts_release(struct facts *facts);
/* Words to follow "Repeat": what the command needs and does not name. As a rule, "". */
const char *facts_repeat_condition(const struct run *runs, size_t count);

#endif
