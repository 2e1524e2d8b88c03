function [y, back] = pooled_product(A, x, scale)
% scfree: A(n, n), x(n, 1), split n, own_rows
y = scale * (A * x);
back = A' * y;
