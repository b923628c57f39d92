for step in range(1, int(input("How high? ")) + 1):
    print("*" * step)
