# Writes survey.csv, which is simulated, and r_values.json. Run from this folder, with lavaan, nnet and jsonlite.
set.seed(1)
n <- 240
f <- rnorm(n); g <- 0.6 * f + rnorm(n); z <- rnorm(n); u <- rnorm(n)
site <- sample(c("east", "north", "west"), n, TRUE); grade <- sample(1:3, n, TRUE)
d <- data.frame(z = z, site = site, grade = grade, smokes = ifelse(z + rnorm(n) > 0, "yes", "no"))
for (k in 1:3) { d[[paste0("a", k)]] <- f * (1 + k / 4) + rnorm(n); d[[paste0("b", k)]] <- 50 * (g * (1 + k / 4) + rnorm(n)) }
d$x <- z + u + (site == "west") + rnorm(n); d$m <- 0.5 * d$x + rnorm(n); d$y <- 0.4 * d$m + 0.3 * d$x + u + (grade == 2) + rnorm(n)
d[] <- lapply(d, function(v) if (is.double(v)) round(v, 3) else v)
write.csv(d, "survey.csv", row.names = FALSE)
d$siten <- as.numeric(d$site == "north"); d$sitew <- as.numeric(d$site == "west")

models <- list(
  factors = "f =~ a1 + a2 + a3\ng =~ b1 + b2 + b3",
  tied = "f =~ a1 + p*a2 + q*a3\ng =~ b1 + p*b2 + r*b3\ng ~ f + z\na1 ~~ b1\nq == r",
  unit = "f =~ NA*a1 + a2 + a3\nf ~~ 1*f\ny ~ f",
  fixed = "m ~ (1/2)*x\ny ~ m + x\ny ~~ 2*y",
  bow = "x ~ z\ny ~ x\nx ~~ y",
  covariates = "m ~ x + z\ny ~ m",
  variances = "f =~ 1*a1 + 1*a2 + 1*a3\na1 ~~ v*a1\na2 ~~ v*a2\na3 ~~ equal(\"a1~~a1\")*a3",
  feedback = "x ~ y + z\ny ~ x + a1",
  dummies = "x ~ siten + sitew + z\nm ~ x"
)
by_lavaan <- function(model, ...) {
  fit <- lavaan::sem(model, fixed.x = FALSE, ...)
  table <- lavaan::parameterEstimates(fit, standardized = TRUE)
  list(model = model, measures = as.list(lavaan::fitMeasures(fit, c("chisq", "df", "aic", "bic", "cfi", "rmsea"))),
       parameters = table[table$op != "==", c("lhs", "op", "rhs", "est", "se", "ci.lower", "std.all")])
}
coefficient <- function(fit) c(summary(fit)$coefficients["x", 1:2], confint(fit)["x", 1])
logit <- function(formula) nnet::multinom(formula, d, trace = FALSE, reltol = 1e-14, maxit = 1000)$deviance
strata <- lapply(split(d, d$smokes), function(part) chisq.test(table(part$site, part$grade))$statistic)
first <- by_lavaan("m ~ a*x\ny ~ b*m + c*x\nindirect := a*b\ntotal := a*b + c", data = d)$parameters
stage <- lm(y ~ xhat, transform(d, xhat = predict(lm(x ~ z, d))))
slope <- coef(stage)[2]; residual <- d$y - coef(stage)[1] - slope * d$x
jsonlite::write_json(list(
  fits = lapply(models, by_lavaan, data = d),
  from_matrix = by_lavaan(models$factors, sample.cov = cov(d[c("a1", "a2", "a3", "b1", "b2", "b3")]), sample.nobs = 100),
  effects = first[first$op == ":=", c("est", "se")],
  t = summary(lm(y ~ m + z + interaction(site, grade), d))$coefficients["m", 3:4],
  F = unlist(anova(lm(x ~ z + smokes, d), lm(x ~ z + smokes + site, d))[2, c("F", "Pr(>F)")]),
  chi = sum(unlist(strata)),
  logit = logit(factor(grade) ~ z + smokes) - logit(factor(grade) ~ z + smokes + site),
  adjusted = coefficient(lm(y ~ x + site + factor(grade), d)),
  instrumented = c(slope, summary(stage)$coefficients[2, 2] * sqrt(sum(residual^2) / sum(resid(stage)^2)))
), "r_values.json", digits = 10, auto_unbox = TRUE)
