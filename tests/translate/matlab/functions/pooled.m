function [centre, Z, count, where, last, kept, numbered, roots, draw] = pooled(X, keep)
% scfree: X(n, d), logical keep(1, n), split n, own_rows
centre = mean(X);
Z = (X - centre) ./ std(X);
count = size(X, 1);
[~, where] = max(X);
last = X(end, :);
kept = X(keep, 1);
numbered = zeros(1, count);
for i = 1:count
  numbered(i) = i * keep(i);
end
roots = sqrt(X(:, 1) + 100);
draw = [rand(1, min(where(1), 2)), rand];
