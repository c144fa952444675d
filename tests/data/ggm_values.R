# Makes ggm_values.json with R's ggm 2.5 (Debian's r-cran-ggm):  Rscript ggm_values.R > ggm_values.json
# sample.csv is 60 simulated rows. The covariance matrix has the divisor n, as maximum likelihood wants.
library(ggm)
data <- read.csv("sample.csv")[letters[1:5]]
n <- nrow(data)
S <- cov(data) * (n - 1) / n
dag <- DAG(b ~ a, c ~ a + b, d ~ c, e ~ d + b)
ring <- UG(~ a*b + b*c + c*d + d*a + d*e)
mixed <- makeMG(dg = DAG(c ~ a, d ~ b, e ~ d), ug = UG(~ a*b), bg = UG(~ c*d + c*e))
fits <- list(
  dag = fitDag(dag, S, n),
  concentration = fitConGraph(ring, S, n, tol = 1e-12),
  covariance = fitCovGraph(ring, S, n, tol = 1e-12),
  ancestral = fitAncestralGraph(mixed, S, n, tol = 1e-12)
)
numbers <- function(x) paste(sprintf("%.10f", x), collapse = ", ")
cat("{\n")
for (name in names(fits)) {
  fit <- fits[[name]]
  cat(sprintf('"%s": {"deviance": %s, "df": %d, "covariance": [%s]},\n', name, numbers(fit$dev), fit$df, numbers(fit$Shat)))
}
cat(sprintf('"shipley": [%s]\n}\n', numbers(unlist(shipley.test(dag, S, n)))))
