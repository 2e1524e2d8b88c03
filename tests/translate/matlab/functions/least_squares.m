function [beta, leverage, r2] = least_squares(X, y)
%{
The normal equations, as a textbook has them.
%}
% scfree: X(n, d), y(n, 1), split n
G = inv(X' * X);
beta = G * X' * y;
leverage = sum((X * G) .* X, 2);
r2 = 1 - norm(y - X * G * X' * y)^2 / sum((y - mean(y)).^2);
