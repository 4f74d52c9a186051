# data.table and prcomp on each table of a folder. Usage: IN K OUT
arguments <- commandArgs(trailingOnly = TRUE)
library(data.table, warn.conflicts = FALSE)
dir.create(arguments[3])
for (path in dir(arguments[1], full.names = TRUE)) {
  input <- fread(path)
  fit <- prcomp(as.matrix(input[, -1]), rank. = as.integer(arguments[2]), scale. = TRUE)
  fwrite(data.table(id = input$id, fit$x), file.path(arguments[3], basename(path)))
}
