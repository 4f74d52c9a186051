# data.table, with the cross product for a narrow table and irlba for any other. Usage: IN K OUT
arguments <- commandArgs(trailingOnly = TRUE)
keep <- seq_len(as.integer(arguments[2]))
data.table::setDTthreads(0)
input <- data.table::fread(arguments[1])
values <- as.matrix(input[, -1])
rows <- nrow(values)
if (ncol(values) > min(1000, rows - 1)) {
  scores <- irlba::prcomp_irlba(values, length(keep), scale. = TRUE)$x
} else {
  centre <- colMeans(values)
  covariance <- (crossprod(values) - rows * outer(centre, centre)) / (rows - 1)
  weights <- eigen(cov2cor(covariance), TRUE)$vectors[, keep] / sqrt(diag(covariance))
  scores <- sweep(values %*% weights, 2, c(centre %*% weights))
}
data.table::fwrite(data.table::data.table(id = input$id, scores), arguments[3])
