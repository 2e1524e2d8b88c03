function [C, sizes, spread] = kmeans_columns(X, k)
% One step from the first k rows, with a column of distances at a time.
% scfree: X(n, d), split n
C = X(1:k, :);
for j = 1:k
  D(:, j) = sum((X - repmat(C(j, :), size(X, 1), 1)) .^ 2, 2);
end
[best, idx] = min(D, [], 2);
M = double(idx == 1:k);
sizes = sum(M, 1)';
C = (M' * X) ./ sizes;
spread = accumarray(idx, sqrt(best), [k 1], @mean);
