function [C, hits, score, G] = farthest(X, k, level)
% Centres that are each as far as can be from those before.
% scfree: X(n, d), split n
if nargin < 3
  level = 0.5;
end
C = X(1, :);
nearest = inf(size(X, 1), 1);
for j = 2:k
  nearest = min(nearest, sum((X - C(j - 1, :)) .^ 2, 2));
  [~, i] = max(nearest);
  C(j, :) = X(i, :);
end
hits = [nnz(X == level), sum(X(:, 1) <= linspace(0.05, 1.05, 3))];
score = zeros(size(nearest));
for i = 1:size(X, 1)
  v = X(i, :);
  if v(1) > 0
    v = sum(v);
    score(i) = v;
  else
    score(i) = max(v) > 1;
  end
end
G = X' * diag(nearest) * X;
