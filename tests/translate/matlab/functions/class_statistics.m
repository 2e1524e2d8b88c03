function [means, confusion, residual] = class_statistics(X, y, k)
% Nearest class means. Each column of X is a point.
% scfree: X(d, n), y(1, n), split n
d = size(X, 1);
means = zeros(d, k);
for j = 1:d
  means(j, :) = accumarray(y', X(j, :)', [k 1])' ./ accumarray(y', 1, [k 1])';
end
[~, guess] = min(bsxfun(@minus, sum(means .^ 2, 1)' / 2, means' * X), [], 1);
confusion = accumarray([y' guess'], 1, [k k]);
residual = norm(X - means(:, y), 'fro');
