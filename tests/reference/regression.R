# Refits the orders in DIRECTORY/expected.jsonl: Rscript regression.R DIRECTORY > regression.jsonl
# With R's default kappa of 1e6, the likelihood and the intervals depend on the series' units.
suppressMessages({library(forecast); library(jsonlite)})
setwd(commandArgs(TRUE)[1])
for (case in lapply(readLines("expected.jsonl"), fromJSON)) {
  rows <- read.csv(case$file)
  is_future <- is.na(rows$sales)
  regressors <- as.matrix(rows[c("price", "promotion")])
  log_sales <- ts(log(rows$sales[!is_future]), frequency = ifelse(grepl("monthly", case$file), 12, 4))
  model <- Arima(log_sales, case$order[1:3], case$order[4:6], regressors[!is_future, ],
                 include.constant = case$constant, kappa = 1e9)
  result <- forecast(model, xreg = regressors[is_future, ], level = 95)
  writeLines(toJSON(c(case[c("file", "order", "constant")], list(
    loglik = model$loglik, median = exp(c(result$mean)), hi95 = exp(c(result$upper)))), auto_unbox = TRUE, digits = 3))
}
