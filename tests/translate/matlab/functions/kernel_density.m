function [density, nearest] = kernel_density(X, Q, h)
% A matrix that loops fill, and that only later statements read.
% scfree: X(n, d), Q(m, d), split n, single
n = size(X, 1);
K = zeros(n, size(Q, 1));
for j = 1:size(Q, 1)
  for i = 1:n
    K(i, j) = exp(-norm(X(i, :) - Q(j, :))^2 / (2 * h^2));
  end
end
density = mean(K, 1);
nearest = max(K, [], 2);
