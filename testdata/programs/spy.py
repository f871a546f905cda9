def größe(n):
    return sum(i * i for i in range(n))


for _ in range(30):
    größe(300000)
