/* Percentiles as parts of names: "p50", "p99", "p99.9". */
#ifndef TARE_COMMON_MODEL_PERCENTILE_H
#define TARE_COMMON_MODEL_PERCENTILE_H

/* The percentile that ends a figure's name, as harnesses spell them: "get/p99", "latency_p99.9",
 * "p999" (99.9) and "p0.99" (99). NAN if the name ends otherwise. */
double percentile_in_name(const char *name);

#endif
