package io.okuri.spring.worker;

import io.okuri.spring.queue.ConfigurationException;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * An annotated method of a bean, called through the bean's proxy if it has one.
 *
 * @param owner the application's own class, which gives type variables their values
 */
record BeanMethod<A extends Annotation>(
    A annotation, Class<?> owner, Method declared, Object bean, Method invocable) {

  /** Finds them in every bean. Of one that is not made yet, only its declared type is known. */
  static <A extends Annotation> List<BeanMethod<A>> findAll(
      ConfigurableListableBeanFactory beans, Class<A> type) {
    List<BeanMethod<A>> found = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class)) {
      if (!ScopedProxyUtils.isScopedTarget(name)) {
        annotated(AutoProxyUtils.determineTargetClass(beans, name), type)
            .forEach((method, it) -> found.add(of(it, method, beans.getBean(name))));
      }
    }
    found.sort(Comparator.comparing(BeanMethod::toString));
    return found;
  }

  static <A extends Annotation> Map<Method, A> annotated(@Nullable Class<?> bean, Class<A> type) {
    return bean == null
            || bean.getName().startsWith("org.springframework.")
            || !AnnotationUtils.isCandidateClass(bean, type)
        ? Map.of()
        : MethodIntrospector.selectMethods(
            bean, (Method method) -> AnnotatedElementUtils.findMergedAnnotation(method, type));
  }

  private static <A extends Annotation> BeanMethod<A> of(A annotation, Method method, Object bean) {
    Class<?> owner = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
    Method invocable =
        ConfigurationException.blaming(
            describe(annotation, owner, method),
            () -> {
              if (AopUtils.isCglibProxy(bean) && Modifier.isFinal(method.getModifiers())) {
                throw new IllegalArgumentException(
                    "it is final, so the bean's proxy cannot run it");
              }
              return AopUtils.selectInvocableMethod(method, bean.getClass());
            });
    ReflectionUtils.makeAccessible(invocable);
    return new BeanMethod<>(annotation, owner, method, bean, invocable);
  }

  /** Throws what the method throws. */
  @Nullable Object invoke(Object[] arguments) throws Exception {
    try {
      return invocable.invoke(bean, arguments);
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
      throw e;
    }
  }

  @Override
  public String toString() {
    return describe(annotation, owner, declared);
  }

  private static String describe(Annotation annotation, Class<?> owner, Method method) {
    return "@%s on %s.%s"
        .formatted(annotation.annotationType().getSimpleName(), owner.getName(), method.getName());
  }
}
