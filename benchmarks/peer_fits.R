# The R side of peers.py.
suppressMessages({ library(forecast); library(jsonlite) })

is_exact <- commandArgs(TRUE) == "exact"
fit_model <- function(y, xreg = NULL) {
  suppressWarnings(if (is_exact) auto.arima(y, xreg = xreg, approximation = FALSE) else auto.arima(y, xreg = xreg))
}
print_cpu_time <- function(status) { cat(status, " ", sum(proc.time()[1:2]), "\n", sep = ""); flush(stdout()) }

jobs <- fromJSON(file("stdin"), simplifyDataFrame = FALSE)
invisible(fit_model(log(UKgas)))
print_cpu_time("fitted")
for (job in jobs) {
  result <- try(fit_model(ts(job$values, frequency = job$period), job$regressors), silent = TRUE)
  print_cpu_time(if (inherits(result, "try-error")) "failed" else "fitted")
}
