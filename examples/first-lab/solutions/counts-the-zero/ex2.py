days = [float(input("Rain? "))]
while days[-1] != 0:
    days.append(float(input("Rain? ")))
print(len(days), sum(days) / len(days))
