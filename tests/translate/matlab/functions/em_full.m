function [mu, Sigma, w, history, labels, R] = em_full(X, mu, rounds)
% A mixture of Gaussians with full covariances.
% scfree: X(n, d), mu(k, d), split n
[n, d] = size(X);
k = size(mu, 1);
Sigma = repmat(eye(d), [1, 1, k]);
w = ones(1, k) / k;
logp = zeros(n, k);
history = [];
for it = 1:rounds
  for j = 1:k
    U = chol(Sigma(:, :, j));
    Z = (X - mu(j, :)) / U;
    logp(:, j) = log(w(j)) - 0.5 * sum(Z .^ 2, 2) ...
                 - sum(log(diag(U))) - d / 2 * log(2 * pi);
  end
  top = max(logp, [], 2);
  P = exp(logp - top);
  total = sum(P, 2);
  R = P ./ total;
  history(end + 1) = sum(top + log(total));
  Nk = sum(R, 1);
  w = Nk / n;
  mu = (R' * X) ./ Nk';
  for j = 1:k
    Xc = X - mu(j, :);
    Sigma(:, :, j) = (Xc .* R(:, j))' * Xc / Nk(j) + 1e-6 * eye(d);
  end
end
[~, labels] = max(R, [], 2);
end
